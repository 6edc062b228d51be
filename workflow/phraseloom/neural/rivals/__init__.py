"""The seven approaches that Cho et al. (2014) compare themselves with, each as one scorer."""
