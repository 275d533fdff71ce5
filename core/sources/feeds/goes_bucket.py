"""NOAA's public buckets of GOES files: which satellite stood where on each date, and what it has sent.

The buckets are those of the Registry of Open Data on AWS (noaa-goes; CC0, and NOAA asks for credit). They are
listed by S3's ListObjectsV2, which gives a `NextContinuationToken` for as long as `IsTruncated` is true.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from ...errors import FeedError
from ...heat.satellites import EAST, WEST, Post
from ...settings import feed_url
from .goes_files import Scan, ScanError, ScanFile, read_scan, scan_file
from .web import ReplyError, get_bytes, host_of

HOUR, DAY = "%Y/%j/%H/", "%Y/%j/"  # the folders that can be listed
DEFAULT_URL = "https://noaa-goes{number}.s3.amazonaws.com"

_PRODUCT = "ABI-L2-FDCC/"
_MAX_PAGES = 100  # a day fills a third of one
_UPLOADED_AGAIN = timedelta(days=1)


@dataclass(frozen=True)
class Side:
    word: str
    post: Post
    before: str
    since: datetime  # when `after` took over
    after: str

    @property
    def name(self) -> str:
        return f"goes_{self.word.lower()}"

    @property
    def address(self) -> str:
        """`{number}` in it stands for the satellite's."""
        return feed_url(self.name, feed_url("goes", DEFAULT_URL))

    def satellite_on(self, time: datetime) -> str:
        return self.after if time >= self.since else self.before

    def url_on(self, time: datetime) -> str:
        return self.address.replace("{number}", self.satellite_on(time)[1:]).rstrip("/")


SIDES = (
    Side("East", EAST, "G16", datetime(2025, 4, 7, tzinfo=UTC), "G19"),
    Side("West", WEST, "G17", datetime(2023, 1, 4, tzinfo=UTC), "G18"),
)


def list_files(
    side: Side, time: datetime, folder: str, attempts: int = 3, seconds: float = 20
) -> list[ScanFile]:
    """The fire files in the HOUR or DAY that holds `time`. Anything else there is passed over.

    With none from the satellite on duty, those of the side's other one serve: NOAA keeps it as a standby.
    """
    url, query = side.url_on(time), {"list-type": "2", "prefix": f"{_PRODUCT}{time:{folder}}"}
    files = []
    for _ in range(_MAX_PAGES):
        page = _parsed(get_bytes(f"{url}/?{urlencode(query)}", attempts=attempts, seconds=seconds), url)
        for entry in page.iterfind("{*}Contents"):
            file = scan_file(entry.findtext("{*}Key", ""))
            if file and file.satellite in (side.before, side.after):
                files.append(_published(file, entry.findtext("{*}LastModified", "")))
        if page.findtext("{*}IsTruncated") != "true":
            return [file for file in files if file.satellite == side.satellite_on(time)] or files
        query["continuation-token"] = page.findtext("{*}NextContinuationToken", "")
    raise FeedError(f"{host_of(url)} sent a list of files with no end.")


def fetch_scan(side: Side, file: ScanFile, attempts: int = 3, seconds: float = 20) -> Scan:
    """A `ScanError` is this file's own fault; a `FeedError`, the service's."""
    try:
        content = get_bytes(f"{side.url_on(file.time)}/{quote(file.key)}", attempts=attempts, seconds=seconds)
    except ReplyError as error:
        if error.status in (403, 404):  # S3 gives either for a key that is gone
            raise ScanError(f"{file.key.rpartition('/')[2]} is listed, but is not there.") from error
        raise
    return read_scan(file, content)


def _parsed(reply: bytes, url: str) -> ElementTree.Element:
    try:
        page = ElementTree.fromstring(reply)
        if page.tag.endswith("ListBucketResult"):
            return page
    except ElementTree.ParseError:
        pass
    raise FeedError(f"{host_of(url)} sent a reply that is cut short or is not a list of files.")


def _published(file: ScanFile, modified: str) -> ScanFile:
    """The bucket's own time, which shows a late file as late, unless it is that of a later copy."""
    try:
        time = datetime.fromisoformat(modified).astimezone(UTC)
    except ValueError:
        return file
    return replace(file, first_seen=time) if timedelta(0) < time - file.time < _UPLOADED_AGAIN else file
