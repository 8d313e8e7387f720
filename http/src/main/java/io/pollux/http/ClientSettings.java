package io.pollux.http;

import io.pollux.core.ClientTls;
import io.pollux.http.internal.Limits;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Target;
import io.pollux.scheduler.TargetBuilder;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a client makes its pools from. */
record ClientSettings(
    Scheduler scheduler,
    Limits limits,
    Duration requestTimeout,
    Supplier<ClientTls> tls,
    Consumer<TargetBuilder<?, ?>> changes) {

  Target<ClientCodec.Outcome, Question> newTarget(Origin origin) {
    TargetBuilder<ClientCodec.Outcome, Question> target =
        scheduler.client(ClientCodec.protocol(origin, limits));
    changes.accept(target);
    if (origin.secure()) {
      target.tls(tls.get());
    }
    return target.target(origin.hostWithoutBrackets(), origin.port());
  }
}
