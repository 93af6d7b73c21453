# frozen_string_literal: true

module Leadscore
  # One chat message, read from a hash or from any object with `id`, `sender`, `sent_at` and `content`.
  class Message
    SENDERS = %w[lead agent bot system].freeze

    attr_reader :conversation, :id, :sender, :sent_at

    # Returns true for a private note or a deleted message. Neither is sent or counted.
    def self.withheld?(source) = %i[private deleted].any? { Values.field(source, _1) }

    def initialize(source, conversation)
      @source = source
      @conversation = conversation
      @id = Values.id(Values.field(source, :id), "a message's id")
      @sender = Values.field(source, :sender).to_s
      raise InvalidValue, "a message's sender must be lead, agent, bot or system" unless SENDERS.include?(@sender)

      @sent_at = Times.parse(Values.field(source, :sent_at), "a message's sent_at")
    end

    # The text is read on demand, because most of a long history is only counted.
    def content = @content ||= Values.field(@source, :content)&.then { Values.text(_1) }

    def text? = content.to_s.match?(/[^[:space:]]/)

    def from_lead? = sender == 'lead'

    # Returns the message's JSON, with at most `max_chars` of its text.
    def to_h(max_chars)
      { 'id' => id, 'sender' => sender, 'sent_at' => Times.format(sent_at), 'content' => content && cut(max_chars) }
    end

    private

    # The cut falls between words, because half of "giáo viên" would mention "giá".
    def cut(max_chars)
      return content if content.size <= max_chars

      space = content.rindex(/[[:space:]]/, max_chars)
      space && space > max_chars / 2 ? content[0, space] : Values.truncate(content, max_chars)
    end
  end
end
