"""A released name. The demo's report now comes from a snapshot, and needs no shortcut."""

from wsgiref.types import WSGIApplication


def with_quick_reports(moto: WSGIApplication) -> WSGIApplication:
    return moto
