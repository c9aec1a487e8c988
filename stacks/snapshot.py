"""The snapshot's bucket, and the Glue table through which Athena reads it."""

from aws_cdk import Aws, Duration, RemovalPolicy, Stack
from aws_cdk import aws_glue as glue
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_s3 as s3
from constructs import Construct

from response_feedback.snapshot.columns import COLUMNS, TABLE
from response_feedback.snapshot.manifest import RESULTS_FOLDER, WORK_FOLDER

from .nag import accept_dependency_on_role, acknowledge

# So that an erased thumb goes even if the sweep has stopped, or the stack is gone.
DAYS_KEPT = {TABLE: 7, WORK_FOLDER: 7, RESULTS_FOLDER: 1}
_EMPTIER = "Custom::S3AutoDeleteObjectsCustomResourceProvider"
_HIVE = "org.apache.hadoop.hive.ql.io.parquet"


class Snapshot(Construct):
    def __init__(
        self, scope: Construct, name: str, *, database: str | None, is_lasting: bool
    ) -> None:
        super().__init__(scope, name)
        # A lasting bucket is left to expire, because emptying it takes a function that can delete.
        removal = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE if is_lasting else RemovalPolicy.DESTROY
        # Not versioned, because old versions would keep what has been erased.
        self.bucket = s3.Bucket(
            self,
            "Bucket",
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            encryption=s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            removal_policy=removal,
            auto_delete_objects=not is_lasting,
            lifecycle_rules=[
                s3.LifecycleRule(prefix=f"{folder}/", expiration=Duration.days(days))
                for folder, days in DAYS_KEPT.items()
            ],
        )
        acknowledge(self.bucket, "S1", "It is a derived copy with no text or plain user id.")
        if not is_lasting:
            accept_dependency_on_role(
                Stack.of(self).node.find_child(_EMPTIER).node.find_child("Handler")
            )
        self.url = self.bucket.s3_url_for_object()
        if database:
            self._declare_table(database)

    def give_to(self, function: lambda_.Function, *, may_write: bool) -> None:
        function.add_environment("SNAPSHOT_URL", self.url)
        on_objects = ["s3:GetObject", *(["s3:PutObject", "s3:DeleteObject"] if may_write else [])]
        for actions, resource in (
            (["s3:ListBucket"], self.bucket.bucket_arn),
            (on_objects, self.bucket.arn_for_objects("*")),
        ):
            function.add_to_role_policy(iam.PolicyStatement(actions=actions, resources=[resource]))
        assert function.role
        bucket = Stack.of(self).get_logical_id(self.bucket.node.default_child)  # type: ignore[arg-type]
        acknowledge(
            function.role,
            f"IAM5[Resource::<{bucket}.Arn>/*]",
            "The bucket holds only the snapshot.",
        )

    def _declare_table(self, database_name: str) -> None:
        database = glue.CfnDatabase(
            self,
            "Database",
            catalog_id=Aws.ACCOUNT_ID,
            database_input=glue.CfnDatabase.DatabaseInputProperty(name=database_name),
        )
        files = glue.CfnTable.StorageDescriptorProperty(
            columns=[glue.CfnTable.ColumnProperty(name=name, type=kind) for name, kind in COLUMNS],
            location=self.bucket.s3_url_for_object(f"{TABLE}/"),
            input_format=f"{_HIVE}.MapredParquetInputFormat",
            output_format=f"{_HIVE}.MapredParquetOutputFormat",
            serde_info=glue.CfnTable.SerdeInfoProperty(
                serialization_library=f"{_HIVE}.serde.ParquetHiveSerDe"
            ),
        )
        glue.CfnTable(
            self,
            "Table",
            catalog_id=Aws.ACCOUNT_ID,
            database_name=database.ref,
            table_input=glue.CfnTable.TableInputProperty(
                name=TABLE,
                table_type="EXTERNAL_TABLE",
                parameters={"classification": "parquet"},
                storage_descriptor=files,
            ),
        )
