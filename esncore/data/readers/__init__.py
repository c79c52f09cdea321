"""Readers for users' files. They work in memory, and refuse in one sentence."""
