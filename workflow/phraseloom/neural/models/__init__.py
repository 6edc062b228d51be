"""The networks' architectures, and the parts that they share."""
