package io.pollux.http.internal.body;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.stream.NoAccount;
import java.io.InterruptedIOException;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/**
 * A thread that waits for a streamed body. Its stack and the array that it reads or writes are kept
 * for the peer's sake, so they count against the peer until this is closed.
 */
public final class BlockedThread implements AutoCloseable {
  /** About what a parked virtual thread keeps under a handler's frames. */
  public static final int STACK_BYTES = 8 * 1024;

  private final MemoryAccount account;
  private final boolean awaitsPeersInput;
  private final byte[] array;

  public BlockedThread(BodyBuffer buffer, byte[] array) {
    this.array = array;
    account = requireNonNullElse(buffer.account(), NoAccount.INSTANCE);
    awaitsPeersInput = buffer.isChargedToSender();
    count(1);
    if (mayBeShared()) {
      account.addShared(array);
    }
  }

  public static IllegalStateException wouldHang() {
    return new IllegalStateException(
        "waiting for a streamed body would hang the loop: use Body.forEach or Body.fedBy");
  }

  /** Waits until there is room, and adds the bytes, after which up to {@code restBytes} follow. */
  public static void take(MemoryAccount account, long bytes, long restBytes)
      throws InterruptedIOException {
    CountDownLatch reserved = new CountDownLatch(1);
    if (!account.reserveToGrow(
        MemoryAccount.Use.WORK, bytes, bytes + restBytes, reserved::countDown)) {
      await(reserved);
    }
    account.add(bytes);
  }

  /** Waits until {@code condition} runs what it is given. */
  public void await(Consumer<Runnable> condition) throws InterruptedIOException {
    CountDownLatch woken = new CountDownLatch(1);
    condition.accept(woken::countDown);
    await(woken);
  }

  private static void await(CountDownLatch woken) throws InterruptedIOException {
    try {
      woken.await();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for a streamed body");
    }
  }

  private boolean mayBeShared() {
    return array.length > BodyBuffer.PIECE_BYTES_MAX;
  }

  private void count(int sign) {
    int gathered = awaitsPeersInput ? STACK_BYTES : 0;
    account.add((long) sign * (STACK_BYTES - gathered + (mayBeShared() ? 0 : array.length)));
    if (awaitsPeersInput) {
      account.addGathered((long) sign * gathered);
    }
  }

  @Override
  public void close() {
    count(-1);
    if (mayBeShared()) {
      account.removeShared(array);
    }
  }
}
