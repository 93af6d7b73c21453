# frozen_string_literal: true

module Leadscore
  # Builds a request's `snapshot`. Where chats have to be left out, its `activity` still counts them.
  class Snapshot
    MAX_BYTES = 102_400

    # @param activity [Hash, nil] counts and times that the caller knows better than its `conversations` show
    def initialize(profile, conversations, activity, captured_at)
      @profile = profile
      @captured_at = captured_at
      @conversations = conversations.map { Conversation.new(_1, captured_at + Trimmer::MAX_CLOCK_SKEW_SECONDS) }
      @stated = Values.fields(activity || {}).compact.to_h do |name, value|
        [name, name.end_with?('_at') ? Times.format(Times.parse(value, name)) : Values.convert(value)]
      end
    end

    def to_h
      if @stated.empty?
        snapshot = fill({})
        return snapshot if whole?(snapshot[:conversations])
      end
      fill(activity: counted.merge(@stated))
    end

    private

    def messages = @conversations.flat_map(&:messages)

    def whole?(chats) = chats.size == @conversations.size && chats.sum { _1['messages'].size } == messages.size

    def counted
      first, last = messages.select(&:from_lead?).map(&:sent_at).minmax.map { _1 && Times.format(_1) }
      senders = messages.map(&:sender)
      { 'conversation_count' => @conversations.size, 'message_count' => senders.size,
        'lead_message_count' => senders.count('lead'), 'agent_message_count' => senders.count('agent'),
        'first_lead_message_at' => first, 'last_lead_message_at' => last }.compact
    end

    def fill(fields)
      snapshot = { captured_at: Times.format(@captured_at), lead_profile: @profile, **fields, conversations: [] }
      free_bytes = MAX_BYTES - JSON.generate(snapshot).bytesize
      # Rules read the profile, so cutting it would change the score without a sign.
      raise InvalidValue, "lead_profile is #{-free_bytes} bytes too large for a snapshot" if free_bytes.negative?

      snapshot.merge(conversations: Trimmer.new(@conversations, captured_at: @captured_at, free_bytes: free_bytes).call)
    end
  end
end
