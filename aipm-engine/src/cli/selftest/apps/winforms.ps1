# The record changes when the field is validated, as a bound one does by default.
Add-Type -AssemblyName System.Windows.Forms
$record = @{ Text = 'old' }
$agree = [Windows.Forms.CheckBox]@{ Left = 16; Top = 16; Text = 'Agree' }
$field = [Windows.Forms.TextBox]@{ Left = 16; Top = 56; Width = 240; AccessibleName = 'Customer' }
$submit = [Windows.Forms.Button]@{ Left = 16; Top = 96; Height = 32; Text = 'Submit' }
$agree.Add_Click({ $record.Mark = 'clicked' })
$field.Add_Validated({ $record.Text = $field.Text })
$submit.Add_Click({
    [IO.File]::WriteAllText("$PSScriptRoot\saved.txt", "$($record.Mark) $($record.Text)")
})
$form = [Windows.Forms.Form]@{ Text = Split-Path -Leaf $PSScriptRoot }
$form.Controls.AddRange(@($agree, $field, $submit))
$null = $form.ShowDialog()
