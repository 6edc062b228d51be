"""Excel workbooks: tables in a zip file of XML parts."""
