"""Each LMS's download, roster and upload sheet."""
