use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::time::Instant;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use prost::Message;
use tracing_subscriber::{filter::LevelFilter, layer::SubscriberExt};

use super::*;

const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
const PROTOCOL: &str = "OTEL_EXPORTER_OTLP_PROTOCOL";

fn start_with_warnings(variables: &[(&str, &str)]) -> (Telemetry, Vec<String>) {
    let lookup =
        |wanted: &str| variables.iter().find(|(name, _)| *name == wanted).map(|pair| pair.1.to_owned());
    Telemetry::from_variables("test", &lookup)
}

fn start(variables: &[(&str, &str)]) -> Telemetry {
    let (telemetry, warnings) = start_with_warnings(variables);
    assert!(warnings.is_empty(), "{warnings:?}");
    telemetry
}

/// A collector that never answers, unless it is given to `receive`.
fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

fn receive(listener: TcpListener) -> ExportTraceServiceRequest {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let head: Vec<_> =
        stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    assert_eq!(head[0], "POST /v1/traces HTTP/1.1");
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").unwrap();
    ExportTraceServiceRequest::decode(&*body).unwrap()
}

/// Drops it, and counts the spans that did not arrive.
fn finish(telemetry: Telemetry) -> usize {
    let delivery = telemetry.pipeline.as_ref().unwrap().1.clone();
    drop(telemetry);
    delivery.lost()
}

#[test]
fn spans_arrive_as_one_trace() {
    let (listener, url) = listen();
    let collector = std::thread::spawn(|| receive(listener));
    let telemetry = start(&[(ENDPOINT, &url)]);
    let tick = telemetry.tracer().root("tick");
    let wait = tick.child("wait");
    let mut cognize = telemetry.tracer().continued("cognize", &wait.traceparent());
    cognize.number("small", 7);
    cognize.number("large", u64::MAX);
    drop((tick, wait, cognize));
    assert_eq!(finish(telemetry), 0);

    let request = collector.join().unwrap();
    let [tick, wait, cognize] = &request.resource_spans[0].scope_spans[0].spans[..] else {
        panic!("{request:?}")
    };
    assert!(tick.parent_span_id.is_empty());
    assert_eq!((&wait.trace_id, &wait.parent_span_id), (&tick.trace_id, &tick.span_id));
    assert_eq!((&cognize.trace_id, &cognize.parent_span_id), (&tick.trace_id, &wait.span_id));
    let values: Vec<_> = cognize.attributes.iter().filter_map(|pair| pair.value.clone()?.value).collect();
    assert_eq!(values, [Value::IntValue(7), Value::StringValue(u64::MAX.to_string())]);
}

#[test]
fn a_span_ends_when_it_is_dropped_even_if_its_child_lives_on() {
    let (listener, url) = listen();
    let collector = std::thread::spawn(|| receive(listener));
    let telemetry = start(&[(ENDPOINT, &url)]);
    let tick = telemetry.tracer().root("tick");
    let decision = tick.child("decision");
    drop(tick);
    std::thread::sleep(Duration::from_millis(20));
    std::thread::spawn(|| drop(decision)).join().unwrap();
    assert_eq!(finish(telemetry), 0);

    let request = collector.join().unwrap();
    let [tick, decision] = &request.resource_spans[0].scope_spans[0].spans[..] else { panic!("{request:?}") };
    assert_eq!([&tick.name, &decision.name], ["tick", "decision"]);
    assert_eq!(decision.parent_span_id, tick.span_id);
    assert!(decision.start_time_unix_nano <= tick.end_time_unix_nano);
    assert!(decision.end_time_unix_nano >= tick.end_time_unix_nano + 20_000_000);
    assert!(tick.attributes.is_empty() && decision.attributes.is_empty(), "{request:?}");
}

#[test]
fn the_programs_own_subscriber_neither_sees_spans_nor_turns_them_off() {
    struct RefusesSpans;

    impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for RefusesSpans {
        fn on_new_span(
            &self,
            span: &tracing::span::Attributes,
            _: &tracing::Id,
            _: tracing_subscriber::layer::Context<S>,
        ) {
            panic!("the log was shown {span:?}");
        }
    }

    let (_listener, url) = listen();
    for level in [LevelFilter::OFF, LevelFilter::INFO] {
        let _log =
            tracing::subscriber::set_default(tracing_subscriber::registry().with(RefusesSpans).with(level));
        let telemetry = start(&[(ENDPOINT, &url), ("OTEL_EXPORTER_OTLP_TIMEOUT", "1")]);
        assert!(telemetry.tracer().always("tick").child("act").is_recording());
    }
}

#[test]
fn tracing_is_off_unless_asked_for() {
    let (_listener, url) = listen();
    let disabled = [(ENDPOINT, &*url), ("OTEL_SDK_DISABLED", "TRUE")];
    let no_exporter = [(ENDPOINT, &*url), ("OTEL_TRACES_EXPORTER", "none")];
    for variables in [&[][..], &[(ENDPOINT, "")], &disabled, &no_exporter] {
        let tracer = start(variables).tracer();
        assert!(!tracer.is_on());
        assert_eq!(tracer.always("tick").child("act").traceparent(), "");
    }
}

#[test]
fn only_a_sampled_parent_is_continued() {
    let (_listener, url) = listen();
    let telemetry = start(&[(ENDPOINT, &url)]);
    let unsampled = format!("00-{}-{}-00", "1".repeat(32), "2".repeat(16));
    let zero = format!("00-{}-{}-01", "0".repeat(32), "2".repeat(16));
    for traceparent in ["", "00-é-x-01", &unsampled, &zero] {
        assert!(!telemetry.tracer().continued("cognize", traceparent).is_recording(), "{traceparent}");
    }
}

#[test]
fn sampling_admits_what_it_says() {
    let admitted = |sampling: sampling::Sampling| (0..10_000).filter(|_| sampling.admits()).count();
    assert_eq!(admitted(sampling::Sampling::Share(0.0)), 0);
    assert_eq!(admitted(sampling::Sampling::Share(1.0)), 10_000);
    assert!((2_000..3_000).contains(&admitted(sampling::Sampling::Share(0.25))));
    let started = Instant::now();
    let paced = admitted(sampling::Sampling::Paced(None.into())) as u128;
    assert!((1..=1 + started.elapsed().as_millis() / 100).contains(&paced));
}

/// Whether tracing is on with this variable, which must get one warning by name.
fn is_on_despite(bad: (&str, &str)) -> bool {
    let (_listener, url) = listen();
    let (telemetry, warnings) =
        start_with_warnings(&[bad, (ENDPOINT, &url), ("OTEL_TRACES_SAMPLER", "traceidratio")]);
    let [warning] = &warnings[..] else { panic!("{bad:?}: {warnings:?}") };
    assert!(warning.starts_with(&format!("{}: ", bad.0)) && !warning.contains("secret"), "{warning}");
    telemetry.tracer().is_on()
}

#[tokio::test]
async fn a_value_that_cannot_be_used_is_named_and_ignored() {
    for bad in [
        (PROTOCOL, "http/json"),
        (PROTOCOL, "smoke"),
        ("OTEL_SDK_DISABLED", "1"),
        ("OTEL_TRACES_EXPORTER", "console, OTLP"),
        ("OTEL_TRACES_SAMPLER", "xray"),
        ("OTEL_TRACES_SAMPLER_ARG", "1.5"),
        ("OTEL_PROPAGATORS", "b3"),
        ("OTEL_RESOURCE_ATTRIBUTES", "class=7b,lab"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-team=lab,Bearer secret"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-key=secret%0A"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "10s"),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip"),
        ("OTEL_EXPORTER_OTLP_CLIENT_KEY", "key.pem"),
        ("OTEL_BSP_SCHEDULE_DELAY", "-1"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "0"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "2147483647"),
    ] {
        assert!(is_on_despite(bad), "{bad:?}");
    }
}

#[tokio::test]
async fn no_other_destination_stands_in_for_one_that_cannot_be_used() {
    for bad in [
        (ENDPOINT, "localhost:4318?key=secret"),
        (ENDPOINT, "http://localhost:99999"),
        (ENDPOINT, "http://me:secret@localhost"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "localhost:4318"),
        ("OTEL_TRACES_EXPORTER", "zipkin"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "Cargo.toml"),
    ] {
        assert!(!is_on_despite(bad), "{bad:?}");
    }
}

#[test]
fn a_timeout_of_zero_is_no_limit_and_a_bad_twin_gives_way() {
    let general = "OTEL_EXPORTER_OTLP_TIMEOUT";
    let twin = "OTEL_EXPORTER_OTLP_TRACES_TIMEOUT";
    for (variables, milliseconds) in [
        ([(general, "0"), (twin, "")], u32::MAX),
        ([(general, "70"), (twin, "soon")], 70),
        ([(general, "70"), ("OTEL_BSP_EXPORT_TIMEOUT", "30")], 30),
    ] {
        let mut variables = HashMap::from(variables);
        variables.insert("OTEL_TRACES_EXPORTER", "otlp");
        let lookup = |name: &str| variables.get(name).map(ToString::to_string);
        let settings = Settings::read(&Environment::new(&lookup)).unwrap().unwrap();
        assert_eq!(settings.timeout, Duration::from_millis(milliseconds.into()));
    }
}

#[test]
fn a_certificate_may_be_in_utf_16_and_not_of_any_size() {
    let pem = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap().cert.pem();
    let text = format!("\u{feff}{}", pem.replace('\n', "\r\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    let (_listener, url) = listen();
    std::fs::write(&file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let variables = [(ENDPOINT, &*url), ("OTEL_EXPORTER_OTLP_CERTIFICATE", file.path().to_str().unwrap())];
    assert!(start(&variables).tracer().is_on());
    file.as_file().set_len((4 << 20) + 1).unwrap();
    assert!(start_with_warnings(&variables).1[0].contains("it is larger than 4 MiB"));
}

#[tokio::test]
async fn a_hanging_collector_costs_spans_and_blocks_nothing() {
    for protocol in ["http/protobuf", "grpc"] {
        let (_listener, url) = listen();
        let telemetry = start(&[(ENDPOINT, &url), (PROTOCOL, protocol)]);
        let started = Instant::now();
        for _ in 0..5_000 {
            drop(telemetry.tracer().always("tick"));
        }
        assert_eq!(finish(telemetry), 5_000);
        assert!(started.elapsed() < Duration::from_secs(9), "it waited for an export to time out");
    }
}
