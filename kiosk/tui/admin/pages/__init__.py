"""One module for each tab of the console, and for the dialogs that it opens."""
