package io.pollux.samples.desktop;

import java.awt.BorderLayout;
import java.awt.Font;
import java.awt.event.ActionListener;
import java.awt.event.WindowAdapter;
import java.awt.event.WindowEvent;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JFrame;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.WindowConstants;

/** A transcript above a line to type in. Like all of Swing, it is for the event thread alone. */
final class ChatWindow {
  private static final int TRANSCRIPT_CHARS_MAX = 200_000;

  private final JFrame frame = new JFrame();
  private final JTextArea transcript = new JTextArea(12, 52);

  ChatWindow(Consumer<String> onTyped, Runnable onClosed) {
    Font font = new Font(Font.SANS_SERIF, Font.PLAIN, 15);
    transcript.setFont(font);
    transcript.setEditable(false);
    transcript.setFocusable(false);
    transcript.setLineWrap(true);
    transcript.setWrapStyleWord(true);
    transcript.setBorder(BorderFactory.createEmptyBorder(8, 10, 8, 10));

    JTextField entry = new JTextField();
    entry.setFont(font);
    JButton send = new JButton("Send");
    ActionListener submit =
        _ -> {
          if (!entry.getText().isBlank()) {
            onTyped.accept(entry.getText());
          }
          entry.setText("");
        };
    entry.addActionListener(submit);
    send.addActionListener(submit);
    JPanel bottom = new JPanel(new BorderLayout(8, 0));
    bottom.setBorder(BorderFactory.createEmptyBorder(8, 8, 8, 8));
    bottom.add(entry, BorderLayout.CENTER);
    bottom.add(send, BorderLayout.EAST);

    frame.add(new JScrollPane(transcript), BorderLayout.CENTER);
    frame.add(bottom, BorderLayout.SOUTH);
    frame.setTitle("Pollux chat");
    frame.setDefaultCloseOperation(WindowConstants.DISPOSE_ON_CLOSE);
    frame.addWindowListener(
        new WindowAdapter() {
          @Override
          public void windowClosed(WindowEvent event) {
            onClosed.run();
          }
        });
    frame.pack();
    frame.setVisible(true);
  }

  void show(String line) {
    transcript.append(line + "\n");
    transcript.replaceRange(
        "", 0, Math.max(0, transcript.getDocument().getLength() - TRANSCRIPT_CHARS_MAX));
    transcript.setCaretPosition(transcript.getDocument().getLength());
  }
}
