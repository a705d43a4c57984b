"""Plans as workbooks and pages, and studies as figures."""
