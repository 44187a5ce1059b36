"""What to train. Each value is kept under a key that names what its default depends on.

No number has bounds here. Streamlit would show one that is out of bounds and quietly keep the last good one,
where `run_settings` refuses it.
"""

from typing import Any

import streamlit as st

from yolo_viz.families import LOSSES
from yolo_viz.families.settings import LossSettings
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.training.settings import DATA, OPTIMISERS, RunSettings

KEPT: dict[str, Any] = {"persist_state": "session"}
_DEFAULT_SECONDS = 20


def choose_fields() -> dict[str, Any]:
    """The row of choices, as fields of RunSettings, but for the scene or data set itself."""
    _take_choices_from_labels()
    data = st.selectbox("Data", list(DATA), format_func=DATA.__getitem__, key="train_data", width=200, **KEPT)
    network = st.selectbox(
        "Network",
        list(NETWORKS),
        format_func=lambda name: NETWORKS[name].title,
        key="train_network",
        on_change=_suit_the_loss_to_the_network,
        width=250,
        **KEPT,
    )
    losses = list(LOSSES)
    loss = st.selectbox(
        "Loss",
        losses,
        losses.index(RunSettings().loss),
        key="train_loss",
        on_change=_suit_the_network_to_the_loss,
        width=140,
        **KEPT,
    )
    unit = st.session_state.get("train_unit", "steps")
    usual = RunSettings.model_construct(data=data).steps if unit == "steps" else _DEFAULT_SECONDS
    budget = st.number_input(unit.capitalize(), value=usual, key=f"train_{unit}/{data}", width=90, **KEPT)
    fields = {"data": data, "network": network, "loss": loss, unit: budget}

    # Sixty visitors may press Start at once, so the rare settings are built only while they are open.
    rare = st.popover("Settings", icon=":material/tune:", key="train_settings", on_change="rerun")
    if rare.open:
        with rare:
            _rare_settings(fields)
    return fields | _rare_values(fields)


def _keys(fields: dict[str, Any]) -> dict[str, str]:
    network = fields["network"]
    optimiser = st.session_state.get(f"train_optimiser/{network}", NETWORKS[network].optimiser)
    return {
        "optimiser": f"train_optimiser/{network}",
        "rate": f"train_rate/{network}/{optimiser}",
        "weight_decay": f"train_weight_decay/{network}",
        "batch": f"train_batch/{network}/{fields['data']}",
        "seed": "train_seed",
    }


def _rare_values(fields: dict[str, Any]) -> dict[str, Any]:
    state, loss = st.session_state, LossSettings(loss=fields["loss"])

    def changed(kind: str, usual: dict[str, Any]) -> dict[str, Any]:
        chosen = {name: state.get(f"train_{kind}/{loss.loss}/{name}", usual[name]) for name in usual}
        return {name: value for name, value in chosen.items() if value != usual[name]}

    values = {name: state.get(key) for name, key in _keys(fields).items()}
    values |= {
        "weights": changed("weight", loss.term_weights),
        "switches": changed("switch", loss.switch_sides),
    }
    return values


def _rare_settings(fields: dict[str, Any]) -> None:
    network, keys, loss = NETWORKS[fields["network"]], _keys(fields), LossSettings(loss=fields["loss"])
    with st.grid(3, gap="xsmall", width=660, min_column_width=150):
        names = list(OPTIMISERS)
        usual = names.index(network.optimiser)
        optimiser = st.selectbox("Optimiser", names, usual, OPTIMISERS.__getitem__, keys["optimiser"], **KEPT)
        st.number_input("Peak rate", None, None, network.rates[optimiser], 1e-4, "%g", keys["rate"], **KEPT)
        st.number_input(
            "Weight decay", None, None, network.weight_decay, 1e-5, "%g", keys["weight_decay"], **KEPT
        )
        batch = RunSettings.model_construct(network=fields["network"], data=fields["data"]).batch
        st.number_input("Batch", value=batch, key=keys["batch"], **KEPT)
        st.number_input("Seed", value=0, key=keys["seed"], **KEPT)
        st.selectbox("Budget in", ["steps", "seconds"], key="train_unit", **KEPT)
    with st.grid(4, gap="xsmall", width=660, min_column_width=120):
        for term, weight in loss.term_weights.items():
            key = f"train_weight/{loss.loss}/{term}"
            st.number_input(f"Weight of {term}", None, None, weight, 0.1, "%g", key, **KEPT)
    with st.grid(3, gap="xsmall", width=660, min_column_width=150):
        for name, switch in loss.family.switches.items():
            sides = switch.sides
            usual, key = list(sides).index(loss.switch_sides[name]), f"train_switch/{loss.loss}/{name}"
            st.selectbox(switch.title, list(sides), usual, sides.__getitem__, key, **KEPT)
    if _can_fit_anchors(fields):
        st.checkbox("Use anchors fitted to the set", key="train_fit_anchors", **KEPT)


def wants_fitted_anchors(fields: dict[str, Any]) -> bool:
    return _can_fit_anchors(fields) and st.session_state.get("train_fit_anchors", False)


def _can_fit_anchors(fields: dict[str, Any]) -> bool:
    return fields["data"] == "dataset" and LOSSES[fields["loss"]].has_anchors


def _take_choices_from_labels() -> None:
    """Whoever comes from the Labels page wants that set, its loss, and any anchors fitted there."""
    state = st.session_state
    if loss := state.pop("train_anchors_for", None):
        state.update(train_data="dataset", train_loss=loss, train_fit_anchors=True)
        _suit_the_network_to_the_loss()
    if loss := state.pop("train_loss_asked", None):
        state["train_loss"] = loss
        _suit_the_network_to_the_loss()


def _agree() -> bool:
    network = NETWORKS[st.session_state.get("train_network", "small")]
    return network.serves(LossSettings(loss=st.session_state.train_loss))


def _suit_the_loss_to_the_network() -> None:
    if not _agree():
        st.session_state.train_loss = RunSettings(network=st.session_state.train_network).loss


def _suit_the_network_to_the_loss() -> None:
    if not _agree():
        st.session_state.train_network = RunSettings().network
