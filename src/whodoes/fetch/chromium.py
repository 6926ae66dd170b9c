"""Finding Chromium, and starting it with no network of its own."""

import logging
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from whodoes.errors import UnavailableError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

log = logging.getLogger(__name__)

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_DISABLED_FEATURES = (
    # Each tab would load the address bar's own pages, which nearly doubles its cost.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "AimEnabled"),
    # Chromium heeds only the last such list, so this one repeats what Playwright turns off.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "ThirdPartyStoragePartitioning"),
    *("MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying", "PreconnectToSearch"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("DestroyProfileOnBrowserClose", "PaintHolding", "LensOverlay", "Translate"),
    *("TcpPortRandomizationWin", "msForceBrowserSignIn"),
)
LEAN = ("--disable-gpu", f"--disable-features={','.join(_DISABLED_FEATURES)}")
"""The arguments that spare Chromium work that no one would see."""
_ARGUMENTS = (
    # Whatever is not intercepted (WebSockets, prefetches, Chromium's own traffic) finds no host.
    # The rule covers IP addresses too.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    # WebRTC sends UDP without asking the resolver. The switch has a different name in each build.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    *LEAN,
    "--js-flags=--max-old-space-size=512",
)


def find_chromium() -> str | None:
    """Return the path of the browser, or None for the one that Playwright has installed."""
    if given := os.environ.get("WHODOES_CHROMIUM"):
        if program := shutil.which(given):
            return program
        raise UnavailableError(f"WHODOES_CHROMIUM names {given}, which is not a program. Check it.")
    for name in _PROGRAMS:
        if program := shutil.which(name):
            return program
    downloads = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path(
        "ms-playwright", appauthor=False, opinion=False
    )
    if any(Path(downloads).glob("chromium*")):
        return None
    raise UnavailableError(
        "Rendering needs Chromium or Chrome. Install either, or run: playwright install chromium"
    )


async def launch(playwright: "Playwright") -> "Browser":
    from playwright.async_api import Error

    program = find_chromium()
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom the sandbox never starts
    for sandbox in (False,) if is_root else (True, False):
        try:
            browser = await playwright.chromium.launch(
                executable_path=program, args=_ARGUMENTS, chromium_sandbox=sandbox
            )
        except Error as error:
            reason = error.message.splitlines()[0]
            continue
        if not sandbox:
            log.warning("Chromium runs pages' scripts without its sandbox on this system.")
        return browser
    raise UnavailableError(
        f"Chromium did not start ({reason}). Name another one in WHODOES_CHROMIUM."
    )
