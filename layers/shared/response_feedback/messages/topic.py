"""The one way in which a message reaches the deployer's SNS topic."""

from collections.abc import Callable
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from response_feedback.aws_clients import client_for
from response_feedback.errors import TopicUnavailable
from response_feedback.messages.formats import Message, as_chat, as_plain_text
from response_feedback.observability import logger
from response_feedback.settings import Settings

LONGEST_SUBJECT = 99

Send = Callable[[Message], None]


def sender(settings: Settings, connect: Callable[[str, str], Any] = client_for) -> Send | None:
    """None if there is no topic. `connect` takes a service and a region."""
    if not (topic_arn := settings.feedback_topic_arn):
        return None
    sns = connect("sns", topic_arn.split(":")[3])
    written = as_chat if settings.feedback_message_format == "chat" else as_plain_text

    def send(message: Message) -> None:
        subject = message.subject[:LONGEST_SUBJECT]
        try:
            sns.publish(TopicArn=topic_arn, Subject=subject, Message=written(message))
        except ClientError as error:
            code = error.response["Error"].get("Code")
            raise TopicUnavailable(f"The topic refused a message ({code}).") from None
        except BotoCoreError as error:
            raise TopicUnavailable(f"The topic is unreachable ({type(error).__name__}).") from None

    return send


def only_log(message: Message) -> None:
    logger.warning("There is no topic to tell", subject=message.subject, detail=message.body)
