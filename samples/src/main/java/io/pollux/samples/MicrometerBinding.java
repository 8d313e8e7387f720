package io.pollux.samples;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.pollux.core.EventLoop;
import io.pollux.core.LoopStats;
import io.pollux.scheduler.RequestStats;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Shows loops, services and targets to Micrometer. Copy it, and bind it to your registry. */
record MicrometerBinding(List<EventLoop> loops, List<Supplier<RequestStats>> sources)
    implements MeterBinder {
  @Override
  public void bindTo(MeterRegistry registry) {
    for (int i = 0; i < loops.size(); i++) {
      EventLoop loop = loops.get(i);
      Meters<LoopStats> meters =
          new Meters<>(registry, Tags.of("loop", Integer.toString(i)), loop::stats);
      meters.gauge("loop.lag.seconds", stats -> stats.lag().toNanos() / 1e9);
      meters.gauge("loop.busy.share", LoopStats::busyShare);
      meters.gauge("loop.pending.tasks", LoopStats::pendingTasks);
      meters.gauge("loop.timers", LoopStats::timers);
      meters.gauge("loop.connections", LoopStats::connections);
      meters.gauge("loop.buffered.bytes", LoopStats::bufferedBytes);
      meters.counter("loop.errors", Tags.empty(), LoopStats::errors);
      meters.countersByReason("loop.closes", LoopStats::closes);
    }
    for (Supplier<RequestStats> source : sources) {
      Meters<RequestStats> meters =
          new Meters<>(registry, Tags.of("name", source.get().name()), source);
      meters.gauge("connections", RequestStats::connections);
      meters.gauge("requests.in.flight", RequestStats::inFlight);
      meters.gauge("requests.waiting", RequestStats::waiting);
      meters.counter("replies", Tags.empty(), RequestStats::replies);
      meters.countersByReason("failures", RequestStats::failures);
    }
  }

  private record Meters<S>(MeterRegistry registry, Tags tags, Supplier<S> source) {
    void gauge(String name, ToDoubleFunction<S> value) {
      Gauge.builder("pollux." + name, () -> value.applyAsDouble(source.get()))
          .tags(tags)
          .register(registry);
    }

    /**
     * Micrometer holds a counter's object only weakly, so the function holds the source as well.
     */
    void counter(String name, Tags more, ToDoubleFunction<S> value) {
      FunctionCounter.builder("pollux." + name, source, _ -> value.applyAsDouble(source.get()))
          .tags(tags.and(more))
          .register(registry);
    }

    void countersByReason(String name, Function<S, Map<?, Long>> counts) {
      for (Object reason : counts.apply(source.get()).keySet()) {
        counter(
            name,
            Tags.of("reason", reason.toString()),
            stats -> counts.apply(stats).getOrDefault(reason, 0L));
      }
    }
  }
}
