package io.pollux.stress;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

@JCStressTest
@Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "The ending was reported once.")
@Outcome(expect = Expect.FORBIDDEN, desc = "Twice, or never.")
@State
public class CloseOnce {
  private final Race<Connection> race = new Race<>();

  @Actor
  public void abortOnTheLoop(I_Result result) {
    Connection connection =
        Wire.open(
            new ConnectionHandler() {
              @Override
              public void onData(Input input) {}

              @Override
              public void onClose(Connection closed, CloseReason reason, Throwable cause) {
                result.r1++;
              }
            });
    race.start(connection);
    connection.abort();
    Race.loop().runNoWait();
    race.awaitOther();
    Race.loop().runNoWait();
  }

  @Actor
  public void closeFromOutside() {
    race.join(
        connection -> {
          connection.close();
          connection.abort();
        });
  }
}
