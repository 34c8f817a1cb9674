"""What a bank lists its work in: spreadsheets, clearing files, and the amounts and dates in them."""
