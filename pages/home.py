import streamlit as st

st.title("esncore")
