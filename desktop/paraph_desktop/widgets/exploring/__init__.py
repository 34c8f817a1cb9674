"""Parts of the Showcase, the Lab and the map."""
