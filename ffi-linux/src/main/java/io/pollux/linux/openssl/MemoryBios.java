package io.pollux.linux.openssl;

import java.lang.foreign.MemorySegment;

/**
 * The two buffers through which an {@link Ssl} takes and gives records. Connections that are used
 * by one thread at a time can share a pair, so that an idle one holds no buffer.
 */
public final class MemoryBios implements AutoCloseable {
  // <openssl/bio.h>
  private static final int BIO_CTRL_RESET = 1;
  private static final int BIO_CTRL_PENDING = 10;

  private long in;
  private long out;

  /** Whether bytes may be left, which no other connection must be given. */
  private boolean dirty;

  /** The library must have been loaded. */
  public MemoryBios() throws SslError {
    in = SslError.checkPointer(Libssl.BIO_new.call(Libssl.BIO_s_mem.call()));
    out = Libssl.BIO_new.call(Libssl.BIO_s_mem.call());
    if (out == 0) {
      close();
      throw SslError.take();
    }
  }

  /** The connection takes references of its own. */
  void attach(long ssl) {
    requireOpen();
    Libssl.BIO_up_ref.call(in);
    Libssl.BIO_up_ref.call(out);
    Libssl.SSL_set_bio.call(ssl, in, out);
  }

  /** Starts one call of a connection, with an empty error queue. */
  void begin() {
    requireOpen();
    if (dirty) {
      Libssl.BIO_ctrl.call(in, BIO_CTRL_RESET);
      Libssl.BIO_ctrl.call(out, BIO_CTRL_RESET);
    }
    dirty = true;
    Libssl.ERR_clear_error.call();
  }

  /** The call has taken all of its input, and all of its output has been read. */
  void end() {
    dirty = false;
  }

  void give(MemorySegment records) throws SslError {
    if (records.byteSize() > 0) {
      SslError.check(Libssl.BIO_write.transfer(in, records));
    }
  }

  int take(MemorySegment records) {
    return Math.max(0, Libssl.BIO_read.transfer(out, records));
  }

  byte[] takeAll() {
    byte[] records = new byte[(int) Libssl.BIO_ctrl.call(out, BIO_CTRL_PENDING)];
    if (records.length > 0) {
      take(MemorySegment.ofArray(records));
    }
    return records;
  }

  private void requireOpen() {
    if (in == 0) {
      throw new IllegalStateException("the buffers of TLS have been closed");
    }
  }

  @Override
  public void close() {
    Libssl.BIO_free.call(in);
    Libssl.BIO_free.call(out);
    in = 0;
    out = 0;
  }
}
