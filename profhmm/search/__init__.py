"""Searching targets with profiles: filters, domains, statistics and scheduling."""
