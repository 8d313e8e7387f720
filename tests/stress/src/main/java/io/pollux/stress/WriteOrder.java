package io.pollux.stress;

import io.pollux.core.Connection;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

@JCStressTest
@Outcome(id = "123", expect = Expect.ACCEPTABLE, desc = "The order in which they happened.")
@Outcome(expect = Expect.FORBIDDEN, desc = "A write overtook an earlier one.")
@State
public class WriteOrder {
  private static final ThreadLocal<Connection> CONNECTIONS =
      ThreadLocal.withInitial(() -> Wire.open(_ -> {}));

  private final Race<Connection> race = new Race<>();

  @Actor
  public void writeLast(L_Result result) {
    Connection connection = CONNECTIONS.get();
    race.start(connection);
    Race.loop().runNoWait();
    race.awaitOther();
    connection.write("3");
    result.r1 = Wire.hear(3);
  }

  @Actor
  public void writeFirst() {
    race.join(
        connection -> {
          connection.write("1");
          connection.write("2");
        });
  }
}
