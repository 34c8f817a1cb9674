"""The tablet's side of the link to a clerk's desk."""
