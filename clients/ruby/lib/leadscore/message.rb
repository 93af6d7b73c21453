# frozen_string_literal: true

module Leadscore
  # One chat message, read from a hash or from any object with `id`, `sender`, `sent_at` and `content`.
  class Message
    # When messages must be dropped, those of a higher rank go first.
    RANK_BY_SENDER = { 'lead' => 0, 'agent' => 1, 'bot' => 2, 'system' => 2 }.freeze
    RANK_WITHOUT_TEXT = 3
    MAX_CONTENT_CHARS = 20_000

    attr_reader :id, :sender, :sent_at, :content

    def initialize(source)
      @id = Values.id(Values.field(source, :id), "a message's id")
      @sender = Values.field(source, :sender).to_s
      raise InvalidValue, "a message's sender must be lead, agent, bot or system" unless RANK_BY_SENDER.key?(@sender)

      @sent_at = Times.parse(Values.field(source, :sent_at), "a message's sent_at")
      @content = Values.field(source, :content)&.then { shorten(Values.text(_1)) }
    end

    def rank = content&.match?(/[^[:space:]]/) ? RANK_BY_SENDER.fetch(sender) : RANK_WITHOUT_TEXT

    def to_h = { 'id' => id, 'sender' => sender, 'sent_at' => Times.format(sent_at), 'content' => content }

    private

    # A message that is over the limit by itself keeps half of it, which leaves room for the others.
    def shorten(text) = text.size > MAX_CONTENT_CHARS ? Values.truncate(text, MAX_CONTENT_CHARS / 2) : text
  end
end
