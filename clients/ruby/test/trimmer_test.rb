# frozen_string_literal: true

require_relative 'test_helper'

class TrimmerTest < Minitest::Test
  NOW = Time.utc(2026, 9, 30, 8)

  def note(id, sender, age, content = 'xin chào') = { id: id, sender: sender, sent_at: NOW - age, content: content }

  def trimmed(*chats)
    conversations = chats.each_with_index.map { |messages, id| { id: id, messages: messages } }
    JSON.parse(build(captured_at: NOW, conversations: conversations).body)['snapshot']['conversations']
  end

  def kept_ids(*chats) = trimmed(*chats).flat_map { |chat| chat['messages'].map { _1['id'] } }

  def test_stickers_go_first_then_bots_then_agents_then_the_oldest
    others = [note('agent', :agent, 3), note('bot', :bot, 2), note('sticker', :lead, 1, nil)]
    { 47 => %w[agent bot sticker], 48 => %w[agent bot], 49 => %w[agent], 50 => [], 51 => [] }.each do |count, kept|
      own = (1..count).map { note(_1, :lead, 100 + _1) }
      assert_equal ('1'..[count, 50].min.to_s).to_a + kept, kept_ids(own + others)
    end
  end

  def test_the_ends_of_the_window_count
    ages = [(90 * 86_400) + 1, 90 * 86_400, -300, -301]
    assert_equal %w[7776000 -300], kept_ids(ages.map { note(_1, :lead, _1) })
  end

  def test_the_chats_in_which_the_lead_wrote_are_kept
    chats = (1..11).map { [note(_1, :bot, _1)] } << [note('own', :lead, 9000)]
    assert_equal [*'1'..'9', 'own'], kept_ids(*chats)
  end

  def test_characters_are_counted_in_nfc
    content = ('ế' * 10_000).unicode_normalize(:nfd)
    assert_equal %w[1 2], kept_ids((1..3).map { note(_1, :lead, _1, content) } << note(4, :bot, 0, ''))
  end

  def test_a_huge_message_is_cut_and_leaves_room
    messages = trimmed([note(1, :lead, 9, 'học phí'), note(2, :lead, 1, 'a' * 30_000)]).first['messages']
    assert_equal [7, 10_000], (messages.map { _1['content'].size })
  end

  def test_a_repeated_message_counts_once
    assert_equal %w[1], kept_ids([note(1, :lead, 1), note('1', :lead, 1)])
  end
end
