"""One pipeline from records to the store: columns, cells, validation, identity, one transaction."""
