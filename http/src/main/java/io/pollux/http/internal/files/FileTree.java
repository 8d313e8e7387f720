package io.pollux.http.internal.files;

import io.pollux.http.Body;
import io.pollux.http.Request;
import io.pollux.http.StaticFiles;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tree in which {@link StaticFiles} finds its files. Every method is for any thread. */
public interface FileTree {
  /**
   * Returns the regular file at these names, or null.
   *
   * @param names none is empty, {@code .} or {@code ..}
   * @throws java.nio.file.InvalidPathException if the locale cannot spell one
   */
  @Nullable Found find(List<String> names) throws IOException;

  /** A file that is not open yet. */
  interface Found {
    /** Returns its path or URL. */
    String place();

    /** Returns null if it has gone. What this holds is freed when the request ends. */
    @Nullable Content open(Request request) throws IOException;
  }

  /** One version of a file. */
  record Content(long size, FileValidators validators, Ranges bytes) {}

  interface Ranges {
    Body of(long position, long length);
  }
}
