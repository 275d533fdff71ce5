"""The baseline for the WiDS page: `plain_wids` behind Streamlit's own uploaders."""

import streamlit as st

st.title("WiDS")
train, test = (st.file_uploader(name, key=name) for name in ("train", "test"))
if train and test:
    from benchmarks.plain_wids import submission

    table = submission(train, test)
    st.markdown(f"**{len(table)} fires predicted**")
    st.download_button("Download submission.csv", table.to_csv(index=False))
    st.dataframe(table)
