"""From images and PDFs to pages of pixels."""
