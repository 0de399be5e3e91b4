# The field is bound to a record as WPF does by default: the record changes when the focus leaves.
Add-Type -AssemblyName PresentationFramework
$window = [Windows.Markup.XamlReader]::Parse(@'
<Window xmlns="http://schemas.microsoft.com/winfx/2006/xaml/presentation" Width="360" Height="200">
  <StackPanel Margin="12">
    <CheckBox Name="Agree" Content="Agree" Margin="4"/>
    <TextBox AutomationProperties.Name="Customer" Text="{Binding Text}" Margin="4"/>
    <Button Name="Submit" Content="Submit" Margin="4"/>
  </StackPanel>
</Window>
'@)
$window.Title = Split-Path -Leaf $PSScriptRoot
$window.DataContext = $record = [Windows.Controls.TextBlock]@{ Text = 'old' }
$window.FindName('Agree').Add_Click({ $record.Tag = 'clicked' })
$window.FindName('Submit').Add_Click({
    [IO.File]::WriteAllText("$PSScriptRoot\saved.txt", "$($record.Tag) $($record.Text)")
})
$null = $window.ShowDialog()
