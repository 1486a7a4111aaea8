"""Calls and serves gRPC methods with dictionaries, through grpcio and a descriptor set."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory


class Schema:
    def __init__(self, descriptor_set: bytes) -> None:
        self.pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(descriptor_set).file:
            self.pool.Add(file)
        self.factory = message_factory.MessageFactory(self.pool)

    def method(self, name: str) -> tuple[Any, bool]:
        """Also says whether it streams its answers."""
        method = self.pool.FindMethodByName(name.replace("/", "."))
        proto = descriptor_pb2.ServiceDescriptorProto()
        method.containing_service.CopyToProto(proto)
        return method, proto.method[method.index].server_streaming

    def writer(self, kind: Any) -> Callable[[Any], Any]:
        message = self.factory.GetPrototype(kind)
        return lambda fields: json_format.ParseDict(fields, message()).SerializeToString()

    def reader(self, kind: Any) -> Callable[[bytes], Any]:
        message = self.factory.GetPrototype(kind)
        return lambda data: json_format.MessageToDict(
            message.FromString(data), preserving_proto_field_name=True
        )

    def call(self, channel: Any, name: str, request: Any, session: str = "") -> tuple[Any, Any]:
        """The answer, or the list of them, and the finished call."""
        method, streams = self.method(name)
        codecs = self.writer(method.input_type), self.reader(method.output_type)
        metadata = [("x-tracelore-session", session)] if session else []
        call = channel.unary_stream(f"/{name}", *codecs)(request, timeout=10, metadata=metadata)
        answers = list(call)
        return answers if streams else answers[0], call

    def handler(self, service: str, methods: dict[str, Callable[..., Any]]) -> Any:
        served = {}
        for name, behaviour in methods.items():
            method, streams = self.method(f"{service}/{name}")
            kind = grpc.unary_stream_rpc_method_handler
            served[name] = (kind if streams else grpc.unary_unary_rpc_method_handler)(
                behaviour, self.reader(method.input_type), self.writer(method.output_type)
            )
        return grpc.method_handlers_generic_handler(service, served)
