"""Sends spans to an OTLP collector, which may be down."""

import atexit
import logging
import threading
from collections.abc import Sequence

from opentelemetry import trace
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.sampling import ParentBased

log = logging.getLogger("ecotone")

FLUSH_SECONDS = 2.0
# These log every retry, and a full queue.
NOISY_LOGGERS = ["opentelemetry.exporter.otlp", "opentelemetry.sdk._shared_internal", "opentelemetry.sdk.trace.export"]


class OtlpExporter(SpanExporter):
    """Sets the global provider, so that a mind's own spans go the same way. A thread of the SDK's does the sending."""

    def __init__(self, protocol: str, compression: str, endpoint: str) -> None:
        self._exporter = _exporter(protocol, compression)
        self._is_working = True
        self._warning = _WarnOnce(endpoint)
        resource = Resource.create({"service.name": "ecotone-python"}).merge(OTELResourceDetector().detect())
        # The SDK's own shutdown would wait 30 s for a collector that hangs.
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        # The server has chosen which ticks to trace.
        self._provider.sampler = ParentBased(self._provider.sampler)
        self._provider.add_span_processor(_processor(self))
        for logger in map(logging.getLogger, NOISY_LOGGERS):
            logger.addHandler(self._warning)
            logger.propagate = False
        trace.set_tracer_provider(self._provider)
        atexit.register(self.flush)

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        result = self._exporter.export(spans)
        self._is_working = result == SpanExportResult.SUCCESS
        return result

    def shutdown(self) -> None:
        self._exporter.shutdown()

    def flush(self) -> None:
        """Waits a short while for the spans to be sent, unless the last try failed."""
        if not self._is_working:
            return
        # `force_flush` ignores its time limit.
        flusher = threading.Thread(target=self._provider.force_flush, name="ecotone-flush", daemon=True)
        flusher.start()
        flusher.join(FLUSH_SECONDS)
        if flusher.is_alive():
            self._is_working = False
            self._warning.warn(f"no answer within {FLUSH_SECONDS:g} s")


class _WarnOnce(logging.Handler):
    """Passes on the first of the SDK's warnings."""

    def __init__(self, endpoint: str) -> None:
        super().__init__(logging.WARNING)
        self._endpoint = endpoint
        self._has_warned = False

    def emit(self, record: logging.LogRecord) -> None:
        self.warn(record.getMessage())

    def warn(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning("cannot send spans to the collector at %s, so some may be lost: %s", self._endpoint, cause)


def _processor(exporter: SpanExporter) -> BatchSpanProcessor:
    try:
        return BatchSpanProcessor(exporter)
    except ValueError as error:
        log.warning("ignoring the OTEL_BSP_* variables: %s", error)
        # The specification's defaults.
        return BatchSpanProcessor(
            exporter,
            max_queue_size=2048,
            schedule_delay_millis=5000,
            max_export_batch_size=512,
            export_timeout_millis=30_000,
        )


def _exporter(protocol: str, compression: str) -> SpanExporter:
    """It is given the compression, since for gRPC the SDK raises on a value that it does not know."""
    if protocol == "grpc":
        from grpc import Compression
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as grpc

        by_name = {"none": Compression.NoCompression, "gzip": Compression.Gzip, "deflate": Compression.Deflate}
        return grpc.OTLPSpanExporter(compression=by_name[compression])
    from opentelemetry.exporter.otlp.proto import http
    from opentelemetry.exporter.otlp.proto.http import trace_exporter

    return trace_exporter.OTLPSpanExporter(compression=http.Compression(compression))
