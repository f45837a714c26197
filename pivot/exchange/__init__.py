"""The formats of other tools: PPDB, TSV, Moses, Joshua and Solr."""
