package io.pollux.testing;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LeakCheckTest {
  private final LeakCheck leaks = new LeakCheck();
  private final IOException failure = new IOException("in the background");

  @BeforeEach
  void begin() throws IOException {
    leaks.beforeEach(null);
  }

  private void fail() throws IOException {
    throw failure;
  }

  @Test
  void aFailureThatNobodyTookFailsTheTest() throws Exception {
    Waits.until("it ends", leaks.inBackground(this::fail)::isDone);
    assertThatThrownBy(() -> leaks.afterEach(null)).cause().isSameAs(failure);
  }

  @Test
  void aFailureThatWasTakenOrAllowedDoesNot() throws Exception {
    Future<Void> timed = leaks.inBackground(this::fail);
    assertThatThrownBy(() -> Waits.get(timed)).hasCause(failure);
    assertThatThrownBy(leaks.inBackground(this::fail)::get).hasCause(failure);
    leaks.inBackgroundAllowing(IOException.class, this::fail);
    leaks.afterEach(null);
  }

  @Test
  void whatTheJdkKeepsForVirtualThreadsThatWaitOnSocketsIsNoLeak() throws Exception {
    ServerSocket listener =
        leaks.closeLater(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    FutureTask<Socket> accepted = new FutureTask<>(listener::accept);
    Thread thread = Thread.startVirtualThread(accepted);
    Waits.until("it waits", () -> thread.getState() == Thread.State.WAITING);
    leaks.closeLater(new Socket(listener.getInetAddress(), listener.getLocalPort()));
    leaks.closeLater(Waits.get(accepted));

    assertThatCode(() -> leaks.afterEach(null)).doesNotThrowAnyException();
  }

  @Test
  void allowingOneKindAllowsNoOther() {
    leaks.inBackgroundAllowing(InterruptedException.class, this::fail);
    assertThatThrownBy(() -> leaks.afterEach(null)).cause().isSameAs(failure);
  }
}
