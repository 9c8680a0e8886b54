"""What data must look like, and the readers that bring a user's files into that form."""
