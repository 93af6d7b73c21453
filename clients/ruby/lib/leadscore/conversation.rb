# frozen_string_literal: true

module Leadscore
  # One chat, read from a hash or from any object with `id`, `messages` and optionally `channel`.
  class Conversation
    attr_reader :id, :channel, :messages

    # @param latest [Time] messages sent after this had not been written when the snapshot was captured
    def initialize(source, latest)
      @id = Values.id(Values.field(source, :id), "a conversation's id")
      @channel = Values.field(source, :channel)&.then { Values.text(_1) }
      given = Values.field(source, :messages).to_a.reject { Message.withheld?(_1) }
      # Chat platforms deliver at least once, so an inbox can hold a message twice.
      @messages = given.map { Message.new(_1, self) }.uniq(&:id).select { _1.sent_at <= latest }
    end

    # Returns the chat's JSON, with those of its messages that are among `kept`.
    def to_h(kept, max_chars)
      { 'id' => id, 'channel' => channel, 'messages' => (messages & kept).map { _1.to_h(max_chars) } }
    end
  end
end
