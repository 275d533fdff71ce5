"""Training and studying a model on uploaded records."""

from typing import Any

import streamlit as st

from core.extras import lacking_extra
from core.ignitions.training.examples import Recipe
from core.sources.columns.declarations import Moment
from core.sources.history import read_history
from core.sources.options import ReadOptions
from core.sources.shelf import newest_of_each_name
from core.sources.uploads import Purpose
from core.study.job import TrainingJob, last_job_of, running_job, start_job
from core.study.plan import FULL, QUICK, Plan

from ..shell import text
from ..shell.account import show_account
from ..shell.choices import choose
from ..shell.frame import plain_errors
from ..shell.upload import PRIVACY, file_owner, show_uploader
from .study import open_findings

_RECORDS = Purpose("records", "Records with final sizes", read_history, newest_of_each_name, is_joined=False)
_STUDIES = {"Quick": Plan(QUICK), "Full": Plan(FULL), "None": None}
_MOMENTS = {
    Moment.FORECAST: "The day's weather too",
    Moment.SIZE_UP: "Known by size-up",
    Moment.REPORT: "Known at the report",
}
_BLANK_FORM: dict[str, Any] = {
    "name": "my-records",
    "acres": 100.0,
    "moment": Moment.FORECAST,
    "depth": "Quick",
    "mapped": "",
    "own": "",
    "single_year": False,
    "may_replace": False,
}


def show_training() -> None:
    st.subheader("Train a model on your own records", anchor=False)
    if running := running_job():
        _show_progress(running)
        return
    job = last_job_of(file_owner())
    if job:
        _show_ending(job)
    _show_form(job.answers if job else _BLANK_FORM)


def _show_form(last: dict[str, Any]) -> None:
    st.markdown(
        "One row for each fire, small ones too, over two years or more: position, discovery date and final "
        "size, and any weather or size-up. FPA FOD, FOD-Attributes, Alberta and WFIGS exports are read "
        "as they are."
    )
    show_uploader(_RECORDS)
    records = show_account(_RECORDS)
    no_study = lacking_extra("tuning", "A study")
    with st.form("training", border=False):
        with st.container(horizontal=True):
            name = st.text_input("Model name", last["name"], max_chars=40)
            acres = st.number_input("Large from (acres)", 1.0, 100_000.0, last["acres"], 10.0, format="%g")
            moment = st.selectbox(
                "Inputs", _MOMENTS, list(_MOMENTS).index(last["moment"]), format_func=_MOMENTS.__getitem__
            )
            depth = st.selectbox(
                "Study",
                _STUDIES,
                list(_STUDIES).index("None" if no_study else last["depth"]),
                disabled=bool(no_study),
                help="Quick takes a minute or two, and full up to a quarter of an hour.",
            )
        if no_study:
            st.caption(text.plain(f"The model will be trained and tested, but not studied. {no_study}"))
        with st.expander("Your own columns"):
            mapped = st.text_area(
                "Columns in another unit than ours, one a line as ours=yours",
                last["mapped"],
                placeholder="temperature_f=TEMP",
            )
            own = st.text_area(
                "Other columns to use, one a line. You vouch that each is known at the report", last["own"]
            )
            single_year = st.checkbox(
                "Accept records of a single year, which cannot be studied", last["single_year"]
            )
        may_replace = st.checkbox("Replace a model of this name", last["may_replace"])
        is_sent = st.form_submit_button("Train", type="primary")
    st.caption(
        f"Every desk on this server can choose the model and read its study. A file is not shared. {PRIVACY}"
    )
    if is_sent and not records.files:
        st.error("Add a file of records first.")
    elif is_sent and records.fault:
        st.error("A file is not read yet. Answer its question above, or remove it.")
    elif is_sent:
        pairs = (line.partition("=") for line in _lines(mapped))
        options = ReadOptions({ours.strip(): theirs.strip() for ours, _, theirs in pairs})
        recipe = Recipe(acres, moment, _lines(own), allow_single_year=single_year)
        copies = [file.opened() for file in records.files]
        typed = (name, acres, moment, depth, mapped, own, single_year, may_replace)
        job = TrainingJob(copies, name.strip(), options, recipe, _STUDIES[depth], may_replace, file_owner())
        job.answers = dict(zip(_BLANK_FORM, typed, strict=True))
        _start(job)


def _start(job: TrainingJob) -> None:
    with plain_errors():
        start_job(job)
        st.rerun()


@st.fragment(run_every=1)
def _show_progress(job: TrainingJob) -> None:
    if not job.is_running:
        st.rerun()
    doing, done, steps = job.doing
    stage = "Studying" if job.is_trained else "Training"
    st.progress(done / steps, text.plain(f"{stage} {job.name}. {doing}: {done} of {steps}"))
    st.caption("This goes on if you leave the page. The server trains one model at a time.")
    st.button("Stopping" if job.should_stop else "Stop", disabled=job.should_stop, on_click=job.stop)


def _show_ending(job: TrainingJob) -> None:
    if job.error:
        st.error(
            text.plain(f"The model is saved, but has no study. {job.error}" if job.is_trained else job.error)
        )
    else:
        st.success(text.plain(f"{job.name} is trained{' and studied' if job.plan else ''}."))
    for notice in job.notices:
        st.caption(text.plain(notice))
    if job.is_trained:
        with st.container(horizontal=True):
            if job.plan and not job.error:
                st.button(
                    "Choose it and read its study", type="primary", on_click=_read_study, args=(job.name,)
                )
            if st.button("Use it on the board"):
                choose("model", job.name)
                st.switch_page("app.py")
    st.divider()


def _read_study(name: str) -> None:
    choose("model", name)
    open_findings()


def _lines(typed: str) -> list[str]:
    return [line.strip() for line in typed.splitlines() if line.strip()]
