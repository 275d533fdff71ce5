"""The baseline for the analyst's sliders: a curve that is already worked out, in Streamlit's own parts."""

import numpy as np
import pandas as pd
import streamlit as st

recall = pd.Series(np.sqrt(np.arange(200) / 200))
engines = st.slider("Engines", 0, 199, 50)
st.title(f"{engines} engines catch {recall[engines]:.0%}")
st.line_chart(pd.DataFrame({"All": recall, "Chosen": recall[: engines + 1]}))
