package io.pollux.core;

import io.pollux.core.internal.io.Batch;
import io.pollux.core.internal.io.SocketIo;
import io.pollux.linux.Errno;
import java.util.Arrays;
import java.util.Random;

/** Makes most calls move fewer bytes than they could, and some fail in ways that pass. */
record StutteringIo(SocketIo real, Random random) implements SocketIo {
  private static final int[] PASSING = {Errno.EAGAIN, Errno.EINTR, Errno.ENOBUFS, Errno.ENOMEM};

  @Override
  public void receive(Batch batch) {
    if (!failAll(batch)) {
      for (int i = 0; i < batch.size; i++) {
        batch.lengths[i] = shorten(batch.lengths[i]);
      }
      real.receive(batch);
    }
  }

  @Override
  public void send(Batch batch) {
    if (!failAll(batch)) {
      int[] asked = batch.lengths.clone();
      for (int i = 0; i < batch.size; i++) {
        batch.lengths[i] = shorten(batch.lengths[i]);
      }
      real.send(batch);
      System.arraycopy(asked, 0, batch.lengths, 0, asked.length);
    }
  }

  @Override
  public void close() {
    real.close();
  }

  @Override
  public Choice choice() {
    return real.choice();
  }

  private int shorten(int length) {
    return Math.min(length, 1 + random.nextInt(1 << random.nextInt(16)));
  }

  private boolean failAll(Batch batch) {
    boolean fail = random.nextInt(5) == 0;
    if (fail) {
      Arrays.fill(batch.results, -PASSING[random.nextInt(PASSING.length)]);
    }
    return fail;
  }
}
