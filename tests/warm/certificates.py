"""Every HTTP client reads the system's certificates when it is made, and few tests use TLS."""

import ssl
from functools import partial

import certifi

_USES = ("wrap_socket", "wrap_bio", "get_ca_certs", "cert_store_stats")


def read_when_needed():
    """Only the common files are put off, so that a test's faulty one still fails at once."""
    common = {ssl.get_default_verify_paths().cafile, certifi.where()}
    load = ssl.SSLContext.load_verify_locations

    def load_later(context, cafile=None, capath=None, cadata=None):
        loading = partial(load, context, cafile, capath, cadata)
        if cafile and cafile in common:
            context.unread = loading
        else:
            loading()

    def after_loading(use):
        def used(context, *arguments, **keywords):
            vars(context).pop("unread", lambda: None)()
            return use(context, *arguments, **keywords)

        return used

    ssl.SSLContext.load_verify_locations = load_later
    for name in _USES:
        setattr(ssl.SSLContext, name, after_loading(getattr(ssl.SSLContext, name)))
