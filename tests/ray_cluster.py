"""A real Ray cluster on 127.0.0.1, which talks to no other address."""

import os
import secrets
import tempfile
from contextlib import contextmanager
from unittest import mock

LOOPBACK = "127.0.0.1"
ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # On Linux too, this keeps Ray from finding its own address by way of an outside one.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}
NODE = {"node_ip_address": LOOPBACK, "include_dashboard": False}


@contextmanager
def ray_cluster():
    """Start a head that trains nothing, and give a `ray.cluster_utils.Cluster` to add nodes to."""
    with (
        tempfile.TemporaryDirectory(prefix="ray") as folder,  # short, for the sockets' paths
        mock.patch.dict(os.environ, ENVIRONMENT | {"RAY_TMPDIR": folder}),
    ):
        from ray._private import ray_constants
        from ray._private.node import Node
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before its settings"
        cluster = Cluster()
        try:
            # Even with no dashboard and no statistics, that server asks cloud metadata endpoints.
            with mock.patch.object(Node, "start_api_server"):
                cluster.add_node(num_cpus=0, no_monitor=True, **NODE)
            yield cluster
        finally:
            cluster.shutdown()


def add_node(cluster, resources=None, num_gpus=0, **environment):
    """Add a node with one core, whose workers have these variables."""
    with mock.patch.dict(os.environ, environment):
        return cluster.add_node(num_cpus=1, num_gpus=num_gpus, resources=resources, **NODE)
