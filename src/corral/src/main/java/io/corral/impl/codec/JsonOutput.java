package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Date;
import org.jspecify.annotations.Nullable;

/** Collects a value's JSON and its {@link TypeNotes}, and stops early at a cycle. */
final class JsonOutput extends JsonGeneratorDelegate {
  /** Annotations may let an object appear within itself, with fewer fields. */
  private static final int MOST_REPEATS = 3;

  private final ByteArrayOutputStream json;
  private final ByteArrayOutputStream noted = new ByteArrayOutputStream();
  private final DataOutputStream notes = new DataOutputStream(noted);

  /**
   * A value's JSON.
   *
   * @param guarded whether a getter may have been left out because it failed
   */
  record Written(byte[] json, byte[] notes, boolean guarded) {}

  private JsonOutput(ObjectWriter writer, ByteArrayOutputStream json) throws IOException {
    super(writer.createGenerator(json), false);
    this.json = json;
  }

  static Written write(ObjectWriter writer, Object value) throws IOException {
    JsonOutput output = new JsonOutput(writer, new ByteArrayOutputStream());
    try (output) {
      output.note(TypeNotes.codeOf(value.getClass()));
      // Jackson writes the whole by its declared type, which may be Date for a Timestamp.
      boolean byOwnClass = value instanceof Date || TypeSurvey.isJdkLeaf(value.getClass());
      (byOwnClass ? writer.forType(value.getClass()) : writer).writeValue(output, value);
    }
    byte[] json = output.json.toByteArray();
    ByteBuffer notes = ByteBuffer.wrap(output.noted.toByteArray());
    for (int at = 0; at < notes.limit(); at += TypeNotes.NOTE_BYTES) {
      // A value's separator is written with the value, and so after its note.
      int offset = notes.getInt(at);
      notes.putInt(at, json[offset] == ',' || json[offset] == ':' ? offset + 1 : offset);
    }
    return new Written(json, notes.array(), /* guarded= */ false);
  }

  /** Notes the type of the value that is written next. */
  void note(int code) throws IOException {
    if (code != TypeNotes.NONE) {
      notes.writeInt(json.size() + delegate.getOutputBuffered());
      notes.writeByte(code);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A cycle is made of identities.
  public void writeStartObject(@Nullable Object value) throws IOException {
    int repeats = 0;
    for (JsonStreamContext at = getOutputContext(); at != null; at = at.getParent()) {
      if (value != null && at.getCurrentValue() == value && ++repeats == MOST_REPEATS) {
        throw JsonMappingException.from(this, "it holds itself");
      }
    }
    super.writeStartObject(value);
  }
}
