"""Tables as people save them: sheets of text cells, their headers, and the values in their columns."""
