package io.pollux.scheduler;

import io.pollux.stress.Race;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

@JCStressTest
@Outcome(id = "reply, false, 0", expect = Expect.ACCEPTABLE, desc = "The reply won.")
@Outcome(id = "timeout, false, 0", expect = Expect.ACCEPTABLE, desc = "The deadline won.")
@Outcome(id = "cancelled, true, 0", expect = Expect.ACCEPTABLE, desc = "The cancel won.")
@Outcome(
    expect = Expect.FORBIDDEN,
    desc = "It ended twice or never, or its place was not given back once.")
@State
public class ReplyAgainstTimeoutAgainstCancel {
  private final Race<CompletableFuture<String>> race = new Race<>();

  @Actor
  public void replyOrTimeOut(LLL_Result result) {
    Client client = Client.OF_ACTOR.get();
    Duration deadline = Duration.ofNanos(1 << ThreadLocalRandom.current().nextInt(12, 21));
    CompletableFuture<String> reply = client.targets.getFirst().request("reply", deadline);
    race.start(reply);
    Client.runUntil(reply::isDone);
    race.awaitOther();
    Client.runUntil(() -> client.load() <= 0);
    result.r1 =
        reply.isCancelled()
            ? "cancelled"
            : reply
                .exceptionally(
                    failure ->
                        ((RequestException) failure).isTimeout() ? "timeout" : failure.toString())
                .getNow("never");
    result.r3 = client.load();
  }

  @Actor
  public void cancel(LLL_Result result) {
    race.join(reply -> result.r2 = reply.cancel(false));
  }
}
