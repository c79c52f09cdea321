"""The dashboard. Nothing outside this package and the pages imports streamlit."""
