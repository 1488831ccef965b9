package io.corral.impl.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import io.corral.impl.codec.JsonOutput.Written;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Values of one type as one mapper's JSON, with {@link TypeNotes}, proved to come back. */
final class ExactJson<V> {
  private final ClassModel model;
  private final JavaType type;
  private final ObjectWriter writer;
  private final ObjectReader reader;
  private final boolean readerFindsGaps;
  private final Function<Object, byte[]> rewriter = this::rewrite;

  /**
   * JSON that is known to give back a value.
   *
   * @param notes no more than that needs
   * @param copy what it gave, which shares nothing that can change with the value
   */
  record Proof<V>(byte[] json, byte[] notes, V copy) {}

  ExactJson(ObjectMapper mapper, ClassModel model, JavaType type, boolean onlyPlainRecords) {
    ObjectReader any = mapper.readerFor(type).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    this.model = model;
    this.type = type;
    this.writer = mapper.writerFor(type);
    this.reader =
        onlyPlainRecords
            ? any.with(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            : any;
    this.readerFindsGaps = onlyPlainRecords;
  }

  /** Writes a value, and throws unless reading that gives it back. */
  Proof<V> prove(V value) {
    try {
      return prove(value, JsonOutput.write(writer, value));
    } catch (IOException e) {
      throw Refusals.of(type, e);
    }
  }

  /** Throws unless reading this gives back the value. */
  Proof<V> prove(V value, Written written) throws IOException {
    TypeNotes notes = new TypeNotes(ByteBuffer.wrap(written.notes()));
    ObjectReader noted = reader.withAttribute(TypeNotes.class, notes);
    try {
      V copy = requireSame(value, read(noted, written.json()));
      return new Proof<>(written.json(), notes.used(), copy);
    } catch (UnrecognizedPropertyException e) {
      // Most likely a subclass's field, and then the comparison has the better words.
      ObjectReader lenient = noted.without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
      requireSame(value, read(lenient, written.json()));
      throw e;
    }
  }

  /** Null unless reading this gives back the snapshot exactly. */
  @Nullable Proof<V> match(V snapshot, Written written) {
    TypeNotes notes = new TypeNotes(ByteBuffer.wrap(written.notes()));
    try {
      V copy = read(reader.withAttribute(TypeNotes.class, notes), written.json());
      return Comparison.isExact(model, snapshot, copy)
          ? new Proof<>(written.json(), notes.used(), copy)
          : null;
    } catch (IOException | RuntimeException differs) {
      return null;
    }
  }

  /** Throws if the JSON has a field that the type lacks. */
  V read(byte[] json, ByteBuffer notes) throws IOException {
    return read(
        notes.hasRemaining() ? reader.withAttribute(TypeNotes.class, new TypeNotes(notes)) : reader,
        json);
  }

  /**
   * Whether the JSON that a value was read from had all of its fields. Jackson can tell that only
   * for a constructor's arguments, so other values are written again.
   */
  boolean isWhole(V value, byte[] json) throws IOException {
    if (readerFindsGaps) {
      return true;
    }
    byte[] again = writer.writeValueAsBytes(value);
    return Arrays.equals(json, again) || JsonNames.of(json).include(JsonNames.of(again));
  }

  /**
   * Writes a value that was read, without notes. It gives no bytes for one that it cannot write.
   */
  Function<Object, byte[]> rewriter() {
    return rewriter;
  }

  private byte[] rewrite(Object value) {
    try {
      return writer.writeValueAsBytes(value);
    } catch (IOException cannotBeWritten) {
      return new byte[0];
    }
  }

  V requireSame(V value, V copy) {
    Comparison.Difference difference = Comparison.firstDifference(model, value, copy);
    if (difference != null) {
      throw Refusals.of(type, difference);
    }
    return copy;
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // The reader was made for that type.
  static <V> V read(ObjectReader reader, byte[] json) throws IOException {
    return requireNonNull(reader.readValue(json), "the JSON is null");
  }
}
