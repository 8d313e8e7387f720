package io.pollux.http.internal.deflate;

import io.pollux.core.Output;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/**
 * Raw deflaters and inflaters, a few of which are kept, as making one costs more than a message.
 */
public final class Zlib {
  /** zconf.h gives both, for the window and the level of memory that the JDK uses. */
  public static final int DEFLATER_BYTES = 262 * 1024;

  public static final int INFLATER_BYTES = 40 * 1024;

  private static final int PIECE_BYTES = 16 * 1024;
  private static final byte[] NOTHING = {};
  private static final int KEPT_MAX = Runtime.getRuntime().availableProcessors();
  private static final Queue<Deflater> DEFLATERS = new ArrayBlockingQueue<>(KEPT_MAX);
  private static final Queue<Inflater> INFLATERS = new ArrayBlockingQueue<>(KEPT_MAX);

  private Zlib() {}

  public static Deflater takeDeflater() {
    Deflater kept = DEFLATERS.poll();
    return kept == null ? new Deflater(Deflater.DEFAULT_COMPRESSION, true) : kept;
  }

  public static Inflater takeInflater() {
    Inflater kept = INFLATERS.poll();
    return kept == null ? new Inflater(true) : kept;
  }

  /** Returns the bytes compressed and flushed, so that they end on a byte and can be inflated. */
  public static Output deflate(Deflater zlib, byte[] bytes, int offset, int length) {
    zlib.setInput(bytes, offset, length);
    Output output = new Output();
    byte[] piece = new byte[Math.min(PIECE_BYTES, length + 64)];
    for (int count = piece.length; count == piece.length; ) {
      count = zlib.deflate(piece, 0, piece.length, Deflater.SYNC_FLUSH);
      output.write(piece, 0, count);
    }
    zlib.setInput(NOTHING); // or it would keep the bytes
    return output;
  }

  public static void release(Deflater deflater) {
    deflater.reset();
    if (!DEFLATERS.offer(deflater)) {
      deflater.end();
    }
  }

  public static void release(Inflater inflater) {
    inflater.reset();
    if (!INFLATERS.offer(inflater)) {
      inflater.end();
    }
  }
}
