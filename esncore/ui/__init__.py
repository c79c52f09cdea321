"""The board's Streamlit host. Nothing outside this package and app.py imports streamlit."""
