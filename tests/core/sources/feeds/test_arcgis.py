"""Against a local layer with the habits of ArcGIS."""

import pytest

from core.errors import FeedError
from core.sources.feeds.arcgis import query_features
from core.sources.feeds.layers import query_changed
from core.sources.feeds.web import get_bytes
from tests.support.feeds import Reply, arcgis_error, feed_server, layer, point


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("core.sources.feeds.web.FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr("core.sources.feeds.arcgis._id_fields", {})
    with feed_server() as server:
        server.use(monkeypatch)
        yield server


def test_many_changed_shapes_with_long_ids_make_no_address_that_is_too_long(server):
    features = [point(1_108_000_000 + number, 39, -121, Shape__Area=1) for number in range(600)]
    server.routes["/query"] = lambda request: (
        Reply(status=404) if len(request.url) > 1_900 else layer(features)(request)
    )
    assert query_changed(server.url("/query"), features[250:], "*") == features


def test_a_layer_with_another_name_for_its_ids_is_paged_by_that(server):
    features = [point(number, 39, -121) for number in range(5)]

    def answer(request):
        if request.query.get("orderByFields", "FID") != "FID":
            return arcgis_error(400, "'orderByFields' parameter is invalid")
        return layer(features, 2)(request) | {"objectIdFieldName": "FID"}

    server.routes["/query"] = answer
    assert query_features(server.url("/query")) == features
    server.requests.clear()
    assert query_features(server.url("/query")) == features
    assert {request.query["orderByFields"] for request in server.requests} == {"FID"}


def test_pages_that_a_spatial_filter_leaves_short_are_read_to_the_end(server):
    """The server pages through 5,000 candidates, of which only some lie in the box."""
    inside = [point(number, 39, -121) for number in (1_500, 1_501, 4_900)]

    def answer(request):
        if "returnIdsOnly" in request.query:
            return layer(inside)(request)
        start = int(request.query["resultOffset"])
        page = [feature for feature in inside if start <= feature["id"] < start + 2_000]
        return {"features": page, "exceededTransferLimit": start + 2_000 < 5_000}

    server.routes["/query"] = answer
    assert query_features(server.url("/query"), {"geometry": "-122,38,-120,40"}) == inside


@pytest.mark.parametrize(
    "body",
    [
        {"code": "TooBig", "message": "The reason"},
        b"<?xml version='1.0'?>\n<Error><Code>NoSuchBucket</Code><Message>The reason.</Message></Error>",
    ],
    ids=["OSRM", "S3"],
)
def test_an_error_is_given_in_the_services_own_words(server, body):
    server.otherwise = Reply(body, 400)
    with pytest.raises(FeedError, match=r"HTTP 400: The reason\.$"):
        get_bytes(server.url("/any"))
