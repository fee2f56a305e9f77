"""Shows how studies are doing: their list, progress, trials and logs."""
