"""Settings, from the environment or `.env`. `.env.example` explains each."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

import click
from dotenv import dotenv_values
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from data.datum import Datum
from data.errors import NearbyError
from data.speech.models import SpeechModel, model_named
from tools.travel import CITY_KMH, ROAD_BUDGET_S

TELEGRAM_HOST = "api.telegram.org"
DEFAULT_LISTEN = "127.0.0.1:8080"
_PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")


def _parts(value: Any) -> Any:
    return value.replace("，", ",").replace(",", " ").split() if isinstance(value, str) else value


def _url(value: str) -> str:
    if not value.startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return value


def _proxy(value: str) -> str:
    from data.feeds.proxy import checked_proxy  # aiohttp is slow to load

    return checked_proxy(value)


def _variable(field: str) -> str:
    return field.upper() if field.startswith("telegram_") else f"NEARBY_{field.upper()}"


Url = Annotated[str, AfterValidator(_url)]
BaseUrl = Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))]
_NEEDS = {
    "webhook_url": ("webhook_secret",),
    "overpass_url": ("sync_area",),
    "ocm_key": ("sync_area",),
    "ocpi_url": ("ocpi_token",),
    "tcec_url": (
        "tcec_operator_id",
        "tcec_operator_secret",
        "tcec_data_secret",
        "tcec_data_iv",
        "tcec_sig_secret",
    ),
}


class Settings(BaseModel):
    model_config = ConfigDict(
        alias_generator=_variable,
        populate_by_name=True,
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )

    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Path(click.get_app_dir("nearby"))
    telegram_bot_token: str | None = None
    telegram_api_url: BaseUrl = f"https://{TELEGRAM_HOST}"
    telegram_proxy: Annotated[str, AfterValidator(_proxy)] | None = None
    admin_ids: Annotated[frozenset[int], BeforeValidator(_parts)] = frozenset()
    stale_minutes: float = Field(15, gt=0)
    keep_hours: float = Field(24, gt=0)
    send_rate: float = Field(30, ge=0)
    listen: str | None = Field(None, pattern=r"^.+:\d{1,5}$")
    webhook_url: Url | None = None
    webhook_secret: str | None = Field(None, pattern=r"^[A-Za-z0-9_-]{1,256}$")
    public_url: BaseUrl | None = None
    push_token: str | None = None
    contact: str = ""
    sync_area: Annotated[tuple[float, float, float, float] | None, BeforeValidator(_parts)] = None
    sync_hours: float = Field(24, gt=0)
    status_seconds: float = Field(60, gt=0)
    feeds: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    overpass_url: Url | None = None
    ocm_key: str | None = None
    ocm_url: BaseUrl = "https://api.openchargemap.io/v3"
    file_url: Url | None = None
    file_datum: Datum | None = None
    ocpi_url: Url | None = None
    ocpi_token: str | None = None
    ocpi_party: str = Field("CN-NBY", pattern=r"^[A-Za-z]{2}[-*]?[A-Za-z0-9]{3}$")
    tcec_url: BaseUrl | None = None
    tcec_operator_id: str | None = None
    tcec_operator_secret: str | None = None
    tcec_data_secret: str | None = Field(None, pattern=r"^(?:[!-~]{16}|[!-~]{24}|[!-~]{32})$")
    tcec_data_iv: str | None = Field(None, pattern=r"^[!-~]{16}$")
    tcec_sig_secret: str | None = None
    amap_key: str | None = None
    amap_url: BaseUrl = "https://restapi.amap.com"
    nominatim_url: BaseUrl | None = None
    geofabrik_url: BaseUrl = "https://download.geofabrik.de"
    valhalla_url: BaseUrl | None = None
    drive_kmh: float = Field(CITY_KMH, ge=10, le=120)
    road_seconds: float = Field(ROAD_BUDGET_S, gt=0)
    tile_url: Url | None = None
    tile_attribution: str = "© OpenStreetMap contributors"
    voice_model: str | None = None
    voice_idle_minutes: float = Field(5, gt=0)
    voice_hub_url: BaseUrl | None = None

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [("data_dir", self.data_dir)]  # most of the rest is, or may hold, a secret

    @property
    def address(self) -> tuple[str, int]:
        """To listen on."""
        host, _, port = (self.listen or DEFAULT_LISTEN).rpartition(":")
        return host.strip("[]"), int(port)

    @property
    def speech_model(self) -> SpeechModel | None:
        return model_named(self.voice_model, self.data_dir) if self.voice_model else None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        for field, needed in _NEEDS.items():
            if getattr(self, field) and (missing := [_variable(n) for n in needed if not getattr(self, n)]):
                raise ValueError(f"{_variable(field)} also needs {', '.join(missing)}")
        south, west, north, east = self.sync_area or (0, 0, 1, 1)
        if not (-90 <= south < north <= 90 and abs(west) <= 180 and abs(east) <= 180):
            raise ValueError("NEARBY_SYNC_AREA must be south,west,north,east in degrees")
        if self.address[1] > 65535:
            raise ValueError("NEARBY_LISTEN has a port above 65535")
        return self


def _read_env_file() -> dict[str, str | None]:
    try:
        values = dotenv_values(".env", interpolate=False, encoding="utf-8-sig")
        if any("\0" in name for name in values):  # UTF-16 without its mark
            raise UnicodeError
    except UnicodeError:
        raise NearbyError(".env is not in UTF-8 (it may be UTF-16 or GBK); save it again as UTF-8.") from None
    return values


def _export_proxies(values: dict[str, str | None]) -> None:
    """They are looked for in the environment, in either letter case."""
    already_set = {name.upper() for name, value in os.environ.items() if value}
    for name, value in values.items():
        if value and name.upper() in _PROXY_VARIABLES and name.upper() not in already_set:
            os.environ[name.lower()] = value.strip()


def settings_from(given: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:  # its own text would quote the values
        faults = (
            ": ".join([*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, ")])
            for fault in error.errors()
        )
        raise NearbyError(f"Bad setting. {'; '.join(dict.fromkeys(faults))}.") from None


def load_settings() -> Settings:
    from_file = _read_env_file()
    _export_proxies(from_file)
    given = from_file | dict(os.environ)
    names = {_variable(field) for field in Settings.model_fields}
    return settings_from({k: v.strip() for k, v in given.items() if k in names and v and v.strip()})
