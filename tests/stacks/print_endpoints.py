"""Print where a call would go, and how it would be signed, in each region. Nothing is sent."""

import sys
from contextlib import suppress

import botocore.session


class NotSent(Exception):
    pass


def show(request, **_):
    print(request.url, request.headers["Authorization"].decode().split("/")[2:4])
    raise NotSent


session = botocore.session.get_session()
session.register("before-send", show)
for region in sys.argv[1:]:
    with suppress(NotSent):
        session.create_client("dynamodb", region).get_item(TableName="any", Key={})
    with suppress(NotSent):
        session.create_client("s3", region).get_object(Bucket="any", Key="any")
    with suppress(NotSent):
        session.create_client("sns", region).publish(Message="any")
