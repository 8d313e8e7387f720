package io.pollux.http.internal.files;

import static java.util.Objects.requireNonNullElse;

import io.pollux.http.Headers;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.internal.HttpDate;
import io.pollux.http.internal.RealHeaders;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The response to a request for one file, by its conditions and its range: RFC 9110, sections 13
 * and 14.
 */
public final class FileResponse {
  private static final Pattern RANGE = Pattern.compile("(?i)bytes=[ \t]*(?:(\\d+)-(\\d*)|-(\\d+))");

  private final FileTree.Content file;
  private final String type;
  private final String coding;
  private final long size;
  private final @Nullable Instant modified;
  private final String tag;

  /** A response with a body takes the file. The coding is empty unless it is compressed. */
  public FileResponse(FileTree.Content file, String type, String coding) {
    this.coding = coding;
    FileValidators validators = file.validators();
    this.file = file;
    this.type = type;
    size = file.size();
    modified = validators.changed();
    tag = "\"" + validators.tag() + (coding.isEmpty() ? "" : "-" + coding) + "\"";
  }

  public Response to(Request request) {
    Headers asked = request.headers();
    if (failsPrecondition(asked)) {
      return Response.error(412, null);
    }
    if (isUnchanged(asked)) {
      return Response.of(304).withHeader("ETag", tag);
    }
    Response response =
        Response.of(200)
            .withHeaders(
                Headers.of(
                    "Content-Type",
                    type,
                    "ETag",
                    tag,
                    "Accept-Ranges",
                    "bytes",
                    "X-Content-Type-Options",
                    "nosniff"));
    response =
        modified == null
            ? response
            : response.withHeader("Last-Modified", HttpDate.format(modified));
    response = coding.isEmpty() ? response : response.withHeader("Content-Encoding", coding);
    // Several ranges get the whole file, as a server may always choose.
    Matcher range = RANGE.matcher(requireNonNullElse(asked.first("Range"), ""));
    return request.method().equals("GET")
            && size > 0
            && range.matches()
            && isSameVersion(asked.first("If-Range"))
        ? withRange(response, range)
        : response.withBody(file.bytes().of(0, size));
  }

  private boolean failsPrecondition(Headers asked) {
    List<String> tags = RealHeaders.fieldsOf(asked).items("If-Match");
    Instant since = HttpDate.parse(asked.first("If-Unmodified-Since"));
    return tags.isEmpty()
        ? since != null && modified != null && modified.isAfter(since)
        : !tags.contains("*") && !tags.contains(tag);
  }

  private boolean isUnchanged(Headers asked) {
    List<String> tags = RealHeaders.fieldsOf(asked).items("If-None-Match");
    Instant since = HttpDate.parse(asked.first("If-Modified-Since"));
    return tags.isEmpty()
        ? since != null && modified != null && !modified.isAfter(since)
        : tags.contains("*") || tags.contains(tag) || tags.contains("W/" + tag);
  }

  private boolean isSameVersion(@Nullable String validator) {
    return validator == null
        || validator.equals(tag)
        || (modified != null && modified.equals(HttpDate.parse(validator)));
  }

  private Response withRange(Response response, Matcher range) {
    boolean suffix = range.group(1) == null;
    long first = suffix ? Math.max(0, size - number(range.group(3))) : number(range.group(1));
    long last =
        suffix || range.group(2).isEmpty() ? size - 1 : Math.min(size - 1, number(range.group(2)));
    if (first > last) {
      return Response.error(416, null).withHeader("Content-Range", "bytes */" + size);
    }
    return response
        .withStatus(206)
        .withHeader("Content-Range", "bytes " + first + "-" + last + "/" + size)
        .withBody(file.bytes().of(first, last - first + 1));
  }

  private static long number(String digits) {
    try {
      return Long.parseLong(digits);
    } catch (NumberFormatException _) {
      return Long.MAX_VALUE;
    }
  }
}
